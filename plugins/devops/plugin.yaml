name: devops
version: "1.0.0"
title: DevOps
description: Deploy applications, build images and check on servers, over SSH.
