// The browser's half of components/shell/messages.py.
function showError(message) {
  // The same message is not stacked twice, and the time lets it be shown again once it has closed.
  const notice = { action: "show", id: message, message, color: "red", autoClose: 12_000, "data-sent": Date.now() };
  dash_clientside.set_props("notices", { sendNotifications: [notice] });
}
