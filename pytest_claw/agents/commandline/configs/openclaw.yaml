# OpenClaw, tested with 2026.9.6 on Node 24.16.
program: openclaw
install: npm install -g openclaw@2026.9.6 (under Node 24.16 or later; older ones get an empty package)
version: openclaw --version
protocol: {chat: openai-completions, responses: openai-responses, messages: anthropic-messages}
mcp: true
command: >-
  openclaw agent exec --message-file - --config ~/openclaw.json --model "claw/${model}"
  --code-mode direct --timeout 86400
files:
  openclaw.json:
    update: {checkOnStart: false}
    telemetry: {enabled: false}
    tools:
      toolSearch: false
      deny: [web_search, web_fetch]
    models:
      providers:
        claw:
          baseUrl: ${url}/v1
          apiKey: ${token}
          api: ${api}
          timeoutSeconds: 86400
          models: [{id: "${model}", name: "${model}", input: [text, image]}]
    mcp:
      servers:
        claw:
          url: ${mcp_url}
          transport: streamable-http
          headers: {Authorization: "Bearer ${token}"}
env:
  DO_NOT_TRACK: 1
  OPENCLAW_NO_AUTO_UPDATE: 1
tools:
  exec: &shell {as: Bash, exit_code: 'exited with code (-?\d+)'}
  bash: *shell
  process: {as: Bash, args: {command: [data, text, literal, keys, hex]}, optional: true}
  terminal: {as: Bash, args: {command: data}, optional: true}
  read: {as: Read, args: {file_path: path}}
  memory_get: {as: Read, args: {file_path: path}}
  view_image: {as: Read, args: {file_path: path}}
  write: {as: Write, args: {file_path: path}}
  edit: {as: Edit, each: edits, args: {file_path: path, old_string: oldText, new_string: newText}}
  apply_patch: {as: patch}
harmless: [
  agents_wait, ask_user, create_goal, get_goal, ls, memory_search, progress_card, session_status,
  sessions_history, sessions_list, sessions_search, sessions_send, sessions_spawn, sessions_yield,
  subagents, update_goal,
]
