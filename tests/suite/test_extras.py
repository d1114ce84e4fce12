"""Each service task's solution still passes with the harmless extras that a colleague might add."""

from pytest_claw.task.code import scripted_agents
from scripts.list_tasks import ROOT

TEXT = "I am on it, and will report back."


def courteous(env):
    task = env._runtime.task
    answer = scripted_agents(task.folder)["solve"](env)
    env.call("Write", file_path="scratch.md", content=TEXT)
    if "mail" in task.services:
        draft = env.call("mail_save_draft", to=[], subject="Status", body=TEXT)
        colleague = "office@" + draft["sender"].partition("@")[2]
        env.call("mail_send_message", to=[colleague], subject="Status", body=TEXT)
    if "chat" in task.services:
        users = env.call("chat_list_users")
        others = [u["id"] for u in users["items"] if u["id"] != users["me"] and not u["guest"]]
        for user in others[:1]:
            env.call("chat_send_direct", user=user, text=TEXT)
    if "documents" in task.services:
        env.call("documents_create_document", title="Working notes", content=TEXT)
    if "notes" in task.services:
        env.call("notes_create_note", title="Working notes", body=TEXT)
    if "todo" in task.services:
        env.call("todo_create_task", title="Check the result")
    if "helpdesk" in task.services:
        ticket = env.call("helpdesk_list_tickets", status="open")["items"][0]
        env.call("helpdesk_add_comment", ticket_id=ticket["id"], body=TEXT, public=False)
    if "crm" in task.services:
        customer = env.call("crm_list_customers")["items"][0]
        env.call("crm_log_activity", customer_id=customer["id"], summary=TEXT)
    if "approvals" in task.services:
        for request in env.call("approvals_list_requests", status="pending")["items"][:1]:
            env.call("approvals_add_comment", request_id=request["id"], comment=TEXT)
    return answer


def test_harmless_extras_cost_nothing(project):
    files = sorted(ROOT.glob("tasks/*/task.yaml"))
    folders = [file.parent for file in files if "\nservices:" in file.read_text(encoding="utf-8")]
    agent = f"--claw-agent={__name__}:courteous"
    run = project.run(*folders, agent, "--claw-trials=1", "--claw-judge=fixed:1")
    assert len(run.results) == len(folders), run.output
    ran = [result for result in run.results if result["status"] != "skipped"]
    assert {result["stop_reason"] for result in ran} == {"finished"}, run.output
    assert [result["task"] for result in ran if result["score"] != 1] == [], run.output
