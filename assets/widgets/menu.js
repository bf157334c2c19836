// The browser's half of components/widgets/menu.py.
import { closest } from "../shell/dom.js";

/** Mantine focuses a menu only when it mounts it, and its keys work only from inside. */
export function focusOpenedMenus() {
  document.addEventListener("click", (event) => {
    const button = closest(event, "button.menu-button");
    if (button) requestAnimationFrame(() => focusWhenShown(button));
  });
}

/** @param {HTMLElement} button */
function focusWhenShown(button) {
  if (!button.isConnected || !button.dataset.expanded) return;
  const items = [...document.querySelectorAll("[role=menuitem]")];
  const first = items.find((item) => item.checkVisibility());
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
  else requestAnimationFrame(() => focusWhenShown(button));
}
