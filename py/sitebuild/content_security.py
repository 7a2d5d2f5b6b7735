"""The Content-Security-Policy of the page and of the sandbox's iframe."""

import base64
import hashlib


def _format_hash_source(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def build_sandbox_document(frame_script: str) -> str:
    """Return the iframe's `srcdoc`. Its policy has no host source, so it allows no request."""
    policy = (
        "default-src 'none'; "
        f"script-src {_format_hash_source(frame_script)} 'wasm-unsafe-eval'; "
        "worker-src blob:"
    )
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
    return f"<!doctype html>{meta}<script>{frame_script}</script>"


def build_page_policy(guard_script: str, frame_script: str, distribution_url: str) -> str:
    """Return the page's policy. The sandbox's frame inherits it, so it lists its sources too."""
    hashes = " ".join(map(_format_hash_source, [guard_script, frame_script]))
    directives = {
        "default-src": "'none'",
        "script-src": f"'self' {hashes} 'wasm-unsafe-eval'",
        "worker-src": "'self' blob:",
        # Templates set `style` attributes, and CodeMirror inserts a <style> element.
        "style-src": "'self' 'unsafe-inline'",
        "img-src": "'self' blob: data:",
        "font-src": "'self'",
        "connect-src": f"'self' {distribution_url}",
        "manifest-src": "'self'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())
