"""Screenshots of the task's own hidden page, at a desktop's width and a phone's."""

import subprocess

from drawing import TASKS, workspace

page = TASKS / "pricing_page_mockup/hidden/pricing.html"
for name, size in (("desktop.png", "1000,640"), ("phone.png", "400,1080")):
    options = [f"--window-size={size}", f"--screenshot={workspace(__file__, name)}"]
    browser = ["chromium-headless-shell", "--no-sandbox", "--hide-scrollbars", "--disable-lcd-text"]
    subprocess.run([*browser, *options, page.as_uri()], check=True, capture_output=True)
