package seo

// inChinese has a report's own words. The notes of a scan stay in English.
var inChinese = map[string]string{
	"## Technical SEO": "## 技术 SEO", "## Keywords": "## 关键词", "## Articles": "## 文章", "## Backlinks": "## 外链", "## Outreach": "## 外链拓展",

	"Pages read on %s: %d. Pages and links that failed to load: %d.": "在 %s 读取了 %d 个页面，有 %d 个页面或链接无法加载。",

	"Pages counted: %d. These are the site's own words, not search volumes. A phrase that is in no title is a topic for a new page.": "统计了 %d 个页面。以下是网站自身的用词，不是搜索量。未出现在任何标题中的词可作为新页面的选题。",

	"Pages checked: %d. Linking: %d. Of those, followed: %d. Linking domains: %d. Unreachable: %d. Links on other pages are unknown.": "检查了 %d 个页面：%d 个有链接，其中 %d 个可被搜索引擎跟踪，来自 %d 个域名；%d 个无法访问。其他页面上的链接未知。",

	"No pages of other sites were checked, so the site's backlinks are unknown.": "没有检查其他网站的页面，因此外链情况未知。",

	"Prospects: %d. Submitted: %d. Sent with an unknown outcome: %d. Linking when last checked: %d.": "候选页面 %d 个，已提交 %d 个，提交结果未知 %d 个，最近一次检查时已有链接 %d 个。",

	"The scan found no problems.": "扫描未发现问题。",
	"Published: %d.":              "已发布 %d 篇。",
	"Rows left out: %d.":          "另有 %d 行未列出。",

	"Problem|Severity|Count|Fix|Examples":    "问题|级别|数量|修复方法|示例",
	"Phrase|Uses|Pages|In a title|Best page": "关键词|次数|页面数|出现在标题中|最相关页面",
	"Page|Link|Followed|Anchor or problem":   "页面|链接|可跟踪|锚文本或问题",
	"Address":                                "地址",

	"yes": "是", "no": "否", string(Error): "错误", string(Warning): "警告", string(Notice): "提示",
	linked: "已链接", unlinked: "未链接", unreachable: "无法访问",

	brokenLink.fix:           "恢复该地址，或修改指向它的链接。",
	redirectLoop.fix:         "让重定向最终到达一个页面。",
	brokenCanonical.fix:      "将 canonical 指向可访问的 http(s) 页面。",
	missingTitle.fix:         "添加描述页面内容的 <title>。",
	brokenSitemap.fix:        "提供有效的站点地图 XML，或不再列出该文件。",
	unreadablePage.fix:       "让页面更小、更简单或更快。",
	noindex.fix:              "如果页面需要被收录，请去掉 noindex。",
	multipleCanonicals.fix:   "只保留一个 canonical 链接。",
	redirectChain.fix:        "直接链接或重定向到最终地址。",
	duplicateTitle.fix:       "为每个页面写不同的标题，或指定其中一个为 canonical。",
	missingDescription.fix:   "添加 meta description。",
	duplicateDescription.fix: "为每个页面写不同的 meta description。",
	missingH1.fix:            "添加一个点明主题的 <h1>。",
	missingAlt.fix:           "添加 alt 文本；装饰性图片使用空的 alt。",
	restrictedLink.fix:       "确认该地址确实需要登录。",
	multipleH1.fix:           "只保留一个 <h1>，其余改为 <h2>。",
	skippedHeading.fix:       "标题层级每次只下降一级。",
	missingCanonical.fix:     "添加指向首选地址的 canonical 链接。",
}
