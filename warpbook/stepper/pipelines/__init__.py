"""What the stepper adds for mbarriers, TMA, wgmma and clusters. Other traces carry none of it."""
