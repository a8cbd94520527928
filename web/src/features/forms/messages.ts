import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    optional: (label: string) => `${label} (optional)`,
    onePerLine: "One on each line.",
    asJson: "Written as JSON.",
    notJson: "This is not valid JSON.",
    addTo: (label: string) => `Add to ${label}`,
  },
  zh: {
    optional: (label) => `${label}（可选）`,
    onePerLine: "每行一项。",
    asJson: "以 JSON 填写。",
    notJson: "这不是有效的 JSON。",
    addTo: (label) => `添加到${label}`,
  },
});
