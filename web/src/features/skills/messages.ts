import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    skills: "Skills",
    skillsHint: "Written methods that teach agents how to do one kind of work well.",
    nothing: "No skills yet",
    nothingHint: "Skills come with plugins. Agents can still use every capability without them.",
    id: "Id",
    version: "Version",
    source: "Provided by",
    uses: "Uses",
    method: "Method",
    unavailable: "Unavailable",
  },
  zh: {
    skills: "技能",
    skillsHint: "写成文字的方法，教智能体做好某一类工作。",
    nothing: "还没有技能",
    nothingHint: "技能随插件提供。即使没有技能，智能体也能使用各项能力。",
    id: "标识",
    version: "版本",
    source: "提供方",
    uses: "用到的能力",
    method: "方法",
    unavailable: "不可用",
  },
});
