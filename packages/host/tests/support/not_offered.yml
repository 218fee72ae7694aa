# The scored conformance scenarios that do not pass, under the reason. A listed one that starts
# to pass fails the test, as does any other that fails.
both:
  Pegboard has no completions:
    - completion-complete
  A tool returns text, images and audio, but no embedded resource:
    - tools-call-embedded-resource
    - tools-call-mixed-content
  Resources are the plugins' own text under fixed addresses, so none can be test://static-text:
    - resources-read-text
    - resources-read-binary
    - resources-templates-read
  A prompt is text, and takes only the argument `task`:
    - prompts-get-with-args
    - prompts-get-embedded-resource
    - prompts-get-with-image

"2025-11-25":
  Logging and sampling are deprecated, and not offered:
    - logging-set-level
    - tools-call-with-logging
    - tools-call-sampling
  Resources do not change, so there are no subscriptions:
    - resources-subscribe
    - resources-unsubscribe
  An approval is a yes or a no, so no form has fields:
    - elicitation-sep1034-defaults
    - elicitation-sep1330-enums

"2026-07-28":
  Sampling and the client's roots are not used:
    - server-stateless:sep-2575-server-rejects-undeclared-capability
    - server-stateless:sep-2575-missing-capability-http-400
    - input-required-result-basic-sampling
    - input-required-result-basic-list-roots
    - input-required-result-capability-check
  The only input asked for is one approval of a tool call, under its own key:
    - input-required-result-basic-elicitation
    - input-required-result-ignore-extra-params
    - input-required-result-multi-round
    - input-required-result-multiple-input-requests
    - input-required-result-non-tool-request
