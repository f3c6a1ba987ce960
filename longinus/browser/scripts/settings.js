// What Python has chosen for this tab. `SETTINGS` is the one name that the loader gives us.

export const { VIRTUAL, MAX_CHARS, BINDING } = SETTINGS;
