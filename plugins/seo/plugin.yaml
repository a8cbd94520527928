name: seo
version: "1.0.0"
title: SEO
description: Scan a website for SEO problems, and report on them.
