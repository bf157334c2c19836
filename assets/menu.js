// The browser's half of components/widgets/menu.py. Mantine focuses a menu only when it mounts it,
// and the arrow keys and Escape work only from inside.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button.menu-button");
  const focusWhenShown = () => {
    if (!button.isConnected || !button.dataset.expanded) return;
    const first = [...document.querySelectorAll("[role=menuitem]")].find((item) => item.checkVisibility());
    if (first) first.focus({ preventScroll: true });
    else requestAnimationFrame(focusWhenShown);
  };
  if (button) requestAnimationFrame(focusWhenShown);
});
