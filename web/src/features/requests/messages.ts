import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    requestTo: (agent: string) => `Request to ${agent}`,
    statuses: {
      working: "Working",
      asking: "Has a question",
      answered: "Answered",
      failed: "Failed",
      cancelled: "Cancelled",
    },
    roles: { viewer: "to read", commenter: "to read and comment on" },
    shared: "Shared until it ends",
    wasShared: "No longer shared",
    hidden: "Hidden, because it draws on something that you cannot read.",
    cancel: "Cancel request",
    undo: "Undo changes",
    followUp: "Follow up",
    send: "Send a request",
    sendHint: (agent: string) =>
      `${agent} can draw on its own archive to answer, and its owners can see the request. To have a page or file reviewed, mention ${agent} in its comments.`,
    message: "What do you need?",
    work: (agent: string) => `What ${agent} did`,
    workHint: "Only its owners see this. The person who asked sees its questions and its reply.",
    received: "Requests received",
    noneReceived: "Nobody has sent it a request yet.",
  },
  zh: {
    requestTo: (agent) => `给 ${agent} 的请求`,
    statuses: {
      working: "处理中",
      asking: "有问题待回答",
      answered: "已答复",
      failed: "失败",
      cancelled: "已取消",
    },
    roles: { viewer: "可阅读", commenter: "可阅读和评论" },
    shared: "请求结束前共享",
    wasShared: "曾共享，现已收回",
    hidden: "内容已隐藏，因为它引用了你无权查看的资料。",
    cancel: "取消请求",
    undo: "撤销更改",
    followUp: "继续追问",
    send: "发送请求",
    sendHint: (agent) =>
      `${agent} 可以参考自己的资料库作答，其所有者能看到这个请求。如需审阅页面或文件，请在其评论中提及 ${agent}。`,
    message: "你需要什么？",
    work: (agent) => `${agent} 的处理过程`,
    workHint: "仅其所有者可见。请求人只能看到它的提问和答复。",
    received: "收到的请求",
    noneReceived: "还没有人向它发送请求。",
  },
});
