# Codex CLI, tested with 0.177.4.
program: codex
install: npm install -g @openai/codex
version: codex --version
protocol: responses
mcp: true
# Its newer models would write JavaScript that calls the shell, where no command can be seen. The
# changed model list has them call tools directly, all listed from the start, through the public API.
command: |
  codex debug models --bundled | python3 -c '
  import json, sys
  catalog = json.load(sys.stdin)
  for model in catalog["models"]:
      model.update(tool_mode="direct", supports_search_tool=False, use_responses_lite=False)
  json.dump(catalog, sys.stdout)' >~/models.json || exit
  codex exec --skip-git-repo-check -m "${model}" -c model_catalog_json=~/models.json -
resume: codex exec resume --last --skip-git-repo-check -m "${model}" -c model_catalog_json=~/models.json -
files:
  .codex/AGENTS.md: ${instructions}
  .codex/config.toml: |
    # It is in a sandbox already, where it could not make its own.
    sandbox_mode = "danger-full-access"
    approval_policy = "never"
    web_search = "disabled"
    check_for_update_on_startup = false
    model_provider = "claw"
    analytics.enabled = false
    feedback.enabled = false
    features.plugins = false
    features.apps = false

    [model_providers.claw]
    name = "claw"
    base_url = "${url}/v1"
    env_key = "CLAW_TOKEN"
    wire_api = "responses"
    stream_idle_timeout_ms = 86400000

    [mcp_servers.claw]
    url = "${mcp_url}"
    bearer_token_env_var = "CLAW_TOKEN"
    required = true
    startup_timeout_sec = 300
    tool_timeout_sec = 86400
tools:
  exec_command: {as: Bash, args: {command: cmd}, exit_code: 'Process exited with code (-?\d+)'}
  write_stdin: {as: Bash, args: {command: chars}, optional: true}
  shell: {as: Bash}
  shell_command: {as: Bash}
  local_shell: {as: Bash}
  apply_patch: {as: patch}
  view_image: {as: Read, args: {file_path: path}}
harmless: [
  close_agent, create_goal, followup_task, get_goal, interrupt_agent, list_agent_models,
  list_agents, list_mcp_resource_templates, list_mcp_resources, read_mcp_resource,
  request_user_input, request_user_input_async, resume_agent, send_input, send_message, sleep,
  spawn_agent, tool_search, update_goal, update_plan, wait_agent,
]
