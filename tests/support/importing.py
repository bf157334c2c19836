"""Steps on the Data screen, as a user takes them."""

import base64
from contextlib import contextmanager

from playwright.sync_api import expect

DROP = """(files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) {
        const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
        dataTransfer.items.add(new File([bytes], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def drop_files(page, *paths):
    """Drop small files on the Data screen, and wait for their preview or its questions."""
    expect(page.locator(".workbench.data")).to_be_visible()
    files = [(path.name, base64.b64encode(path.read_bytes()).decode()) for path in paths]
    with _new_preview(page):
        page.evaluate(DROP, files)


def pick_files(page, button, *paths):
    """The same through a button's dialog, for files of any size or a folder."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    with _new_preview(page):
        chooser.value.set_files(paths)


def choose(page, label, option):
    """Correct something in a list, and wait for the preview to follow."""
    page.get_by_role("textbox", name=label).click()
    with _new_preview(page):
        page.get_by_role("option", name=option, exact=True).click()


def answer(page, label, text):
    """The same in a text field."""
    page.get_by_role("textbox", name=label).fill(text)
    with _new_preview(page):
        page.keyboard.press("Enter")


def finish_import(page, name=""):
    """Press Import, and wait for the report."""
    page.get_by_role("textbox", name="Name of the dataset").fill(name)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".data-report")).to_be_visible()


def import_and_open(page, *paths, name=""):
    """From any screen to the Routes or Tracks screen of these files."""
    page.get_by_role("link", name="Data", exact=True).click()
    drop_files(page, *paths)
    finish_import(page, name)
    page.locator(".data-open").click()


@contextmanager
def _new_preview(page):
    page.evaluate("document.querySelector('.data-preview')?.setAttribute('data-old', '')")
    yield
    expect(page.locator(".data-preview:not([data-old])")).to_be_visible()
