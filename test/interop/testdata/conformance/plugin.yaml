# The fixed tools, resources and prompts that the conformance suite's server scenarios call.
name: test
version: "1"
description: What the MCP conformance suite expects of a server.
definitions:
  plain: &plain { name: Fixture, description: A fixture of the conformance suite., effect: read, script: { file: scripts/tools.js } }
  asking: &asking { type: object, properties: { mcpClient: {}, prompt: { type: string }, message: { type: string } } }
connections:
  - { name: admin, description: Changes the lists as an admin would. }
actions:
  - { <<: *plain, id: test.simple_text, mcpName: test_simple_text }
  - { <<: *plain, id: test.image_content, mcpName: test_image_content }
  - { <<: *plain, id: test.audio_content, mcpName: test_audio_content }
  - { <<: *plain, id: test.embedded_resource, mcpName: test_embedded_resource }
  - { <<: *plain, id: test.multiple_content_types, mcpName: test_multiple_content_types }
  - { <<: *plain, id: test.error_handling, mcpName: test_error_handling }
  - { <<: *plain, id: test.streaming_elicitation, mcpName: test_streaming_elicitation }
  - { <<: *plain, id: test.logging_tool, mcpName: test_logging_tool }
  - { <<: *plain, id: test.tool_with_logging, mcpName: test_tool_with_logging, long: true }
  - { <<: *plain, id: test.tool_with_progress, mcpName: test_tool_with_progress, long: true }
  - { <<: *plain, id: test.sampling, mcpName: test_sampling, input: *asking }
  - { <<: *plain, id: test.elicitation, mcpName: test_elicitation, input: *asking }
  - { <<: *plain, id: test.elicitation_sep1034_defaults, mcpName: test_elicitation_sep1034_defaults, input: *asking }
  - { <<: *plain, id: test.elicitation_sep1330_enums, mcpName: test_elicitation_sep1330_enums, input: *asking }
  - { <<: *plain, id: test.missing_capability, mcpName: test_missing_capability, input: *asking }
  - { <<: *plain, id: test.input_required_result_elicitation, mcpName: test_input_required_result_elicitation, input: *asking }
  - { <<: *plain, id: test.input_required_result_sampling, mcpName: test_input_required_result_sampling, input: *asking }
  - { <<: *plain, id: test.input_required_result_list_roots, mcpName: test_input_required_result_list_roots, input: *asking }
  - { <<: *plain, id: test.input_required_result_request_state, mcpName: test_input_required_result_request_state, input: *asking }
  - { <<: *plain, id: test.input_required_result_multiple_inputs, mcpName: test_input_required_result_multiple_inputs, input: *asking }
  - { <<: *plain, id: test.input_required_result_multi_round, mcpName: test_input_required_result_multi_round, input: *asking }
  - { <<: *plain, id: test.input_required_result_tampered_state, mcpName: test_input_required_result_tampered_state, input: *asking }
  - { <<: *plain, id: test.input_required_result_capabilities, mcpName: test_input_required_result_capabilities, input: *asking }
  - id: test.trigger_tool_change
    mcpName: test_trigger_tool_change
    name: Change the tools
    description: Has an admin change the list of tools.
    http: { connection: admin, method: GET, path: /tools }
  - id: test.trigger_prompt_change
    mcpName: test_trigger_prompt_change
    name: Change the prompts
    description: Has an admin change the list of prompts.
    http: { connection: admin, method: GET, path: /prompts }
resources:
  - { id: test.text, uri: "test://static-text", name: Text, description: Fixed text., text: This is the content of the static text resource. }
  - { id: test.binary, uri: "test://static-binary", name: Image, description: A dot., file: dot.png }
  - { id: test.watched, uri: "test://watched-resource", name: Watched, description: For subscribing., text: Watched. }
  - { id: test.example, uri: "test://example-resource", name: Example, description: For a prompt., text: Embedded resource content for testing. }
  - { id: test.template, uri: "test://template/{id}/data", name: Template, description: By id., text: "Data for ID: ${input.id}" }
