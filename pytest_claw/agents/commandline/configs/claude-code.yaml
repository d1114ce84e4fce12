# Claude Code, tested with 2.1.358.
program: claude
install: npm install -g @anthropic-ai/claude-code
version: claude --version
protocol: messages
mcp: true
command: >-
  claude -p --model "${model}" --append-system-prompt "${instructions}"
  --mcp-config ~/mcp.json --strict-mcp-config --dangerously-skip-permissions
  --disallowedTools WebSearch,WebFetch
resume: >-
  claude -p --continue --model "${model}" --append-system-prompt "${instructions}"
  --mcp-config ~/mcp.json --strict-mcp-config --dangerously-skip-permissions
  --disallowedTools WebSearch,WebFetch
files:
  mcp.json:
    mcpServers:
      claw: {type: http, url: "${mcp_url}", headers: {Authorization: "Bearer ${token}"}}
env:
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
  DISABLE_AUTOUPDATER: 1
  DISABLE_ERROR_REPORTING: 1
  DISABLE_TELEMETRY: 1
  # Looking a tool up would cost a turn, which the built-in loop does not pay.
  ENABLE_TOOL_SEARCH: false
  # The proxy does the waiting and retrying.
  API_TIMEOUT_MS: 86400000
  API_FORCE_IDLE_TIMEOUT: 0
  CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: 86400000
  CLAUDE_STREAM_IDLE_TIMEOUT_MS: 86400000
  MCP_TIMEOUT: 300000
tools:
  Bash: {as: Bash, exit_code: '^Exit code (\d+)'}
  Monitor: {as: Bash, optional: true}
  Read: {as: Read}
  Write: {as: Write}
  Edit: {as: Edit}
  NotebookEdit: {as: Edit, args: {file_path: notebook_path, new_string: new_source}}
  Glob: {as: Glob}
  Grep: {as: Grep}
harmless: [
  Agent, CronCreate, CronDelete, CronList, ListAgents, ReportFindings, ScheduleWakeup, SendMessage,
  TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate, TodoWrite, ToolSearch,
]
