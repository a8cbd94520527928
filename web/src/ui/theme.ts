import { createPreference } from "@/lib/preference";

export const themes = ["system", "light", "dark"] as const;

export const { useValue: useTheme, set: setTheme } = createPreference({
  key: "atrium.theme",
  choices: themes,
  fallback: "system",
  apply: (theme) => {
    document.documentElement.dataset.theme = theme;
  },
});
