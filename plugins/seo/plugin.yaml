name: seo
version: "1.0.0"
title: SEO
description: Audit a website, find its keywords, write and publish articles, and win and verify backlinks.
