import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    assistant: "Assistant",
    open: "Ask your assistant",
    newChat: "New chat",
    fullChat: "Open the full chat",
    about: "Looking at",
    intro: "Ask about this, or have it changed",
    introHint: "Your assistant can read and do what you can. Only you see this chat.",
  },
  zh: {
    assistant: "助理",
    open: "问问你的助理",
    newChat: "新对话",
    fullChat: "打开完整对话",
    about: "正在查看",
    intro: "就当前内容提问，或让它来修改",
    introHint: "你能读什么、做什么，助理就能读什么、做什么。这段对话只有你能看到。",
  },
});
