"""Driving the Tracks screen in a browser."""


def settled(page):
    """Wait until the open cell has done all that it was asked."""
    page.locator(".gallery[aria-busy=false]").wait_for()


def type_keys(page, text):
    """As fast as keys can come, with a new line for Enter."""
    settled(page)
    page.keyboard.type(text)
    settled(page)


def drag_alpha(page, share):
    hold_alpha_at(page, share)
    page.mouse.up()


def hold_alpha_at(page, share):
    """Drag the alpha slider's thumb this far along it, and keep hold of it."""
    track = page.locator(".cell-slider .mantine-Slider-track").last.bounding_box()
    page.get_by_role("slider", name="Merging").hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] * share, track["y"], steps=3)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")
