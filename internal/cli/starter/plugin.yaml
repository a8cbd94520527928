name: NAME
version: "0.1.0"
description: Say in a sentence what this plugin lets people and agents do.

# People add the connection itself, with its secret, under Connections.
connections:
  - name: NAME
    description: An API key of the service.
    baseUrl: https://api.example.com/v1
    auth: bearer

actions:
  - id: NAME.customer.get
    name: Read a customer
    description: Read a customer's name and email address by their id.
    input:
      required: [id]
      properties:
        id: { type: string }
    http:
      connection: NAME
      method: GET
      path: /customers/${input.id}
      result:
        name: ${response.body.name}
        email: ${response.body.email}

  - id: NAME.greet
    name: Greet someone
    description: Greet someone by name, and say how many plugins are here.
    effect: read
    input:
      properties:
        name: { type: string }
    script:
      file: scripts/main.js
      uses:
        - capability: plugin.list
