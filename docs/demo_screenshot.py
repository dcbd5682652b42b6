"""Retake `demo.png`. Run `python -m docs.demo_screenshot`, with the `dev` extra and `chromium` on the PATH."""

import io
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

#: Each turn of the conversation, after what the assistant said.
TURNS = [
    ("", "I'd like a moderately priced hotel in the north"),
    ("The Acorn is a hotel there. Shall I book it?", "Book it for two people and three nights from Friday"),
]


def screenshot(address: str) -> bytes:
    """Hold the conversation with a running demo, and return a PNG of the page above the model's labels."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1180, "height": 900}, device_scale_factor=1.5
        )
        page.clock.set_fixed_time(datetime(2027, 3, 1, 9))
        page.goto(address)
        for number, (assistant, user) in enumerate(TURNS):
            page.fill("#assistant", assistant)
            page.fill("#text", user)
            page.keyboard.press("Enter")
            page.locator("#turns li").nth(number).wait_for()
        page.locator("#text").blur()
        height = page.evaluate("document.getElementById('labels').offsetTop - 1")
        return page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": 1180, "height": height})


def main() -> None:
    """Serve the starter's demo, and save its picture in 256 colours, to keep the file small."""
    command = [sys.executable, "-m", "armilu", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            picture = Image.open(io.BytesIO(screenshot(next(server.stdout or iter(())).strip())))
        finally:
            server.kill()
    picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(Path(__file__).with_name("demo.png"))


if __name__ == "__main__":
    main()
