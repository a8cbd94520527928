import { defineMessages } from "@/i18n/messages";

export const useMessages = defineMessages({
  en: {
    connect: "Connect an MCP client",
    connectHint:
      "Let Claude Code, Cursor or another program work here as one of your agents. It can never approve.",
    client: "Program",
    clients: { claude: "Claude Code", cursor: "Cursor", stdio: "Other, by stdio" },
    pasteInto: {
      claude: "Run this in a terminal",
      cursor: "Put this in ~/.cursor/mcp.json",
      stdio: "Put this in its MCP settings",
    },
    signInHint: {
      claude: "Then run /mcp in Claude Code. It opens this site, where you choose the agent.",
      cursor:
        "Then connect in Cursor’s MCP settings. It opens this site, where you choose the agent.",
      stdio: "It needs the atrium command. Run atrium login first, or use a token.",
    },
    tokenHint: "This holds a token, which is shown only now. Keep it out of shared files.",
    tokenAgent: "Or use a token that acts as",
    makeToken: "Create token",
    consent: "Let a program in",
    wantsIn: (name: string) => `“${name}” wants to work in Atrium for you.`,
    signedInAs: "Signed in as",
    destination: "Recipient",
    publisher: "Described by",
    onlyIfYours: "Allow it only if you have just started this yourself",
    local: "Any program on this computer can ask under this name.",
    remote: "The name is the program’s own claim. Check the site that gets the access.",
    actsAs: "Acts as",
    actsAsHint:
      "It can do only what both you and this agent may, and can never approve. You can revoke it under Account.",
    allow: "Allow",
    deny: "Deny",
    answered: "You can go back to the program now",
  },
  zh: {
    connect: "连接 MCP 客户端",
    connectHint:
      "让 Claude Code、Cursor 或其他程序以你的某个智能体的身份在这里工作。它永远不能审批。",
    client: "程序",
    clients: { claude: "Claude Code", cursor: "Cursor", stdio: "其他（stdio）" },
    pasteInto: {
      claude: "在终端中运行",
      cursor: "写入 ~/.cursor/mcp.json",
      stdio: "写入它的 MCP 设置",
    },
    signInHint: {
      claude: "然后在 Claude Code 中运行 /mcp。它会打开本站，由你选择智能体。",
      cursor: "然后在 Cursor 的 MCP 设置中连接。它会打开本站，由你选择智能体。",
      stdio: "需要 atrium 命令。请先运行 atrium login，或使用令牌。",
    },
    tokenHint: "其中含有令牌，只显示这一次。请勿放入共享文件。",
    tokenAgent: "或使用令牌，身份为",
    makeToken: "创建令牌",
    consent: "授权程序访问",
    wantsIn: (name) => `“${name}”请求代表你使用 Atrium。`,
    signedInAs: "当前账户",
    destination: "授权对象",
    publisher: "信息来源",
    onlyIfYours: "仅当这是你本人刚刚发起的操作时才允许",
    local: "这台电脑上的任何程序都可以使用这个名称。",
    remote: "名称由程序自行声明，请核对获得授权的网站。",
    actsAs: "使用身份",
    actsAsHint: "它只能做你和该智能体都有权做的事，且永远不能审批。你可以在“账户”中撤销。",
    allow: "允许",
    deny: "拒绝",
    answered: "现在可以回到该程序了",
  },
});
