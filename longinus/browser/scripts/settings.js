// What Python has chosen for this tab. `SETTINGS` is the one name that the loader gives us.

export const { MAX_CHARS, SCROLLS, BINDING } = SETTINGS;
