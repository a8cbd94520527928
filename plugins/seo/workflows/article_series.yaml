name: Article series
description: Write one article for each topic, then publish them all, in the workspace or through a connection.
keywords: blog posts bulk content 软文 批量 文章 生成 发布
input:
  type: object
  required: [topics]
  additionalProperties: false
  properties:
    topics: {type: array, title: Topics, items: {type: string}, minItems: 1, maxItems: 100}
    facts: {type: string, title: What is true of the product or company}
    link: {type: string, title: An address for each article to link to}
    language: {type: string, title: Language}
    words: {type: integer, title: Words in each, minimum: 50, maximum: 3000}
    parent: {type: string, title: Where to save them, description: The default is your own space.}
    connection: {type: string, title: The site to publish on instead}
    format: {type: string, title: What that site takes, enum: [json, wordpress]}
    path: {type: string, title: Where to post them on it}
    draft: {type: boolean, title: Keep them there as drafts}
steps:
  - id: write
    title: Write the articles
    action: seo.content.generate
    forEach: input.topics
    retry: {attempts: 2}
    input:
      topic: ${item}
      facts: ${input.?facts}
      link: ${input.?link}
      language: ${input.?language}
      words: ${input.?words}
  - id: publish
    title: Publish them
    action: seo.content.publish
    forEach: steps.write
    input:
      title: ${item.title}
      description: ${item.?description}
      markdown: ${item.markdown}
      parent: ${input.?parent}
      connection: ${input.?connection}
      format: ${input.?format}
      path: ${input.?path}
      draft: ${input.?draft}
output:
  published: ${size(steps.publish)}
  articles: ${steps.publish.filter(a, has(a.url)).map(a, a.url)}
