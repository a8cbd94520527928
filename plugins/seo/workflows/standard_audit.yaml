name: Standard site review
description: Scan a site, find its keywords, look at its backlinks, and save the results as one report. It needs no model.
keywords: seo audit website 网站 审计 标准 报告
input:
  type: object
  required: [url]
  additionalProperties: false
  properties:
    url: {type: string, title: Website, description: "Such as https://example.com/."}
    maxPages: {type: integer, title: Pages to read, minimum: 1, maximum: 1000, default: 100}
    sources: {type: array, title: Pages that may link to it, items: {type: string}, maxItems: 200}
    language: {type: string, title: Language of the report, enum: [en, zh], default: en}
    parent: {type: string, title: Where to save it, description: The default is your own space.}
steps:
  - id: scan
    title: Scan the site
    action: seo.website.scan
    input: {url: "${input.url}", maxPages: "${input.maxPages}"}
  - id: keywords
    title: Find its keywords
    action: seo.keyword.research
    input: {url: "${steps.scan.url}", maxPages: "${input.maxPages < 50 ? input.maxPages : 50}"}
  - id: backlinks
    title: Check its backlinks
    action: seo.backlink.analyze
    after: [scan]
    input: {url: "${input.url}", sources: "${input.?sources}"}
  - id: report
    title: Save the report
    action: seo.report.generate
    input:
      title: "${input.language == 'zh' ? 'SEO 审计：' : 'SEO audit: '}${steps.scan.url.split('/')[2]}"
      parent: ${input.?parent}
      language: ${input.language}
      scan: ${steps.scan}
      keywords: ${steps.keywords}
      backlinks: ${steps.backlinks}
output:
  report: ${steps.report.url}
  pages: ${steps.scan.pages}
  errors: ${steps.scan.errors}
  problems: ${steps.scan.summary}
