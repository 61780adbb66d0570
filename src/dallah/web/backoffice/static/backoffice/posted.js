// This page answers a POST, and no page here is cached, so Back would show the browser's own error.
// Replacing its entry in the history makes Back and Reload ask for the address with a GET instead.
history.replaceState(history.state, "");
