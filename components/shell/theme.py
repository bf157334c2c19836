"""The look of Mantine's components. `assets/shell/shell.css` holds the rest."""

# A grey with a little blue in it, from lightest to darkest.
DARK = ["#e3e6ec", "#c3c9d4", "#a3abb9", "#6b7482", "#3d4350"]
DARK += ["#2e333d", "#262a33", "#1b1e25", "#14161b", "#0e1014"]

THEME = {
    "primaryColor": "indigo",
    "primaryShade": 7,
    "colors": {"dark": DARK},
    "defaultRadius": "md",
    "fontFamily": "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Arial, sans-serif",
    "cursorType": "pointer",
    "respectReducedMotion": True,
    "components": {
        # A popover's roles would land on the plain box that Dash wraps around its button.
        "Popover": {"defaultProps": {"shadow": "md", "withRoles": False}},
        "Menu": {"defaultProps": {"shadow": "md", "withInitialFocusPlaceholder": False}},
        "Checkbox": {"defaultProps": {"radius": "sm"}},
        "Tooltip": {"defaultProps": {"fz": "xs", "events": {"hover": True, "focus": True}}},
        "Modal": {"defaultProps": {"closeButtonProps": {"aria-label": "Close"}}},
        "Notification": {"defaultProps": {"closeButtonProps": {"aria-label": "Close"}}},
    },
}
