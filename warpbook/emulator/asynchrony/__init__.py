"""What goes on beside the threads: mbarriers, TMA's copies, wgmma's groups, and clusters."""
