"""Packs a still picture, a launch's data, the script and its style into one piece of HTML."""

import base64
import functools
import hashlib
import json
import re
import zlib
from html import escape
from pathlib import Path
from typing import Any

# It finds its place by a digest, since not every page tells a script where it stands. Until it has
# run, the picture shows. The rest is deflated, which also keeps the source from being markup.
_LOADER = (
    "document.querySelectorAll('.wb-trace-%s').forEach(async e=>{if(e.taken)return;e.taken=1;"
    "const b=new Blob([Uint8Array.from(atob('%s'),c=>c.charCodeAt(0))]),"
    "[code,style,data]=await new Response(b.stream()"
    ".pipeThrough(new DecompressionStream('deflate'))).json();"
    "new Function(code+';return start')()(e,style,data)})"
)


def html(still: str, data: dict[str, Any]) -> str:
    """`still` is the HTML to show where the script does not run."""
    assets = ["stepper", "pipelines/pipeline"] if "flights" in data else ["stepper"]
    code, style = ("\n".join(_asset(f"{name}.{end}") for name in assets) for end in ("js", "css"))
    parts = [code, style, data]
    text = json.dumps(parts, separators=(",", ":")).encode()
    digest, packed = hashlib.sha256(text).hexdigest()[:12], base64.b64encode(zlib.compress(text, 9))
    return (
        f'<div class="wb-trace wb-trace-{digest} tex2jax_ignore mathjax_ignore">'
        f'<div class="wb-still">{still}</div>'
        f'<script type="text/javascript">{_LOADER % (digest, packed.decode())}</script></div>'
    )


def image(svg: str, width: int, alt: str) -> str:
    """As an image, since an untrusted notebook drops an `svg` element."""
    return (
        f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}" '
        f'alt="{escape(alt)}" width="{width}" style="max-width: 100%; height: auto">'
    )


@functools.cache
def _asset(name: str) -> str:
    """Without its indentation, or the comments that have lines to themselves."""
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return "\n".join(line.strip() for line in lines if not re.match(r"\s*(//|/\*|$)", line))
