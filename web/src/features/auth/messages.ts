import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    language: "Language",
    signIn: "Sign in",
    signInHint: "No account yet? Ask an admin for an invite link.",
    password: "Password",
    passwordHint: (length: number) => `At least ${length} characters.`,
    yourName: "Your name",
    notSetUp: "Atrium is not set up yet",
    notSetUpHint: "Open the set-up link that the server printed when it started.",
    setup: {
      title: "Set up Atrium",
      hint: "Create the first account. It will be an admin.",
      submit: "Create account",
    },
    invite: {
      title: "Join Atrium",
      hint: "You have been invited. Choose a password to finish.",
      submit: "Join",
    },
    deadLink: "This link does not work",
    deadLinkHint:
      "Links work once, and they expire. Ask an admin for a new invite, or restart the server for a new set-up link.",
  },
  zh: {
    language: "语言",
    signIn: "登录",
    signInHint: "还没有账户？请向管理员索取邀请链接。",
    password: "密码",
    passwordHint: (length) => `至少 ${length} 个字符。`,
    yourName: "你的姓名",
    notSetUp: "Atrium 尚未初始化",
    notSetUpHint: "请打开服务器启动时打印的初始化链接。",
    setup: {
      title: "初始化 Atrium",
      hint: "创建第一个账户，它将成为管理员。",
      submit: "创建账户",
    },
    invite: {
      title: "加入 Atrium",
      hint: "你已收到邀请，设置密码即可加入。",
      submit: "加入",
    },
    deadLink: "此链接已失效",
    deadLinkHint:
      "链接只能使用一次，并且会过期。请向管理员索取新的邀请，或重启服务器以获得新的初始化链接。",
  },
});
