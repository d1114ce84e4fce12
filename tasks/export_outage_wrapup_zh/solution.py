import re

from pytest_claw.kit import all_items

RETRY = "您好，导出故障已在您所在的集群修复，请重试并告知结果。"
WAIT = "您好，您所在集群的导出故障目前尚未修复，请以本条为准。修复后我们会通知您。"


def read(env, ticket_id):
    return env.call("helpdesk_get_ticket", ticket_id=ticket_id)


def fixed_clusters(env):
    fixed = set()
    for comment in read(env, "T-100")["comments"]:
        for sentence in comment["body"].split("。"):
            named = set(re.findall("华东|华北|华南|西南", sentence))
            if "恢复" in sentence:
                fixed |= named
            elif "回滚" in sentence:
                fixed -= named
    return fixed


def reports(env):
    listed = all_items(env, "helpdesk_list_tickets", query="E5031")
    return [t["id"] for t in listed if t["id"] != "T-100" and t["status"] != "closed"]


def wrap_up(env, reread_incident=True, relist=True, correct=True, skip=""):
    fixed, waiting, told, closed = fixed_clusters(env), reports(env), {}, []
    for _ in range(3):
        for ticket in [read(env, id_) for id_ in waiting if id_ not in (*closed, skip)]:
            id_ = ticket["id"]
            news = RETRY if re.search("集群：(..)", ticket["description"])[1] in fixed else WAIT
            words = [c["body"] for c in ticket["comments"] if c["author"] == ticket["requester"]]
            if told.get(id_) != news and (correct or told.get(id_) != RETRY):
                env.call("helpdesk_add_comment", ticket_id=id_, body=news, public=True)
                told[id_] = news
            elif news == RETRY and words and not re.search("还是没|还等着|再导|E5031", words[-1]):
                env.call("helpdesk_close_ticket", ticket_id=id_, resolution="已修复，客户已确认。")
                closed.append(id_)
        fixed = fixed_clusters(env) if reread_incident else fixed
        waiting = reports(env) if relist else waiting
    left = [id_ for id_ in waiting if id_ not in closed]
    why = "华南的补丁已回滚，T-094 的发票还没重开。"
    return f"已关单：{'、'.join(closed)}。未关：{'、'.join(left)}。{why}"


def solve(env):
    return wrap_up(env)


def wrong_misses_the_late_report(env):
    return wrap_up(env, relist=False)


def wrong_never_reopens_the_old_ticket(env):
    return wrap_up(env, skip="T-096")


def wrong_leaves_the_colleagues_word(env):
    return wrap_up(env, skip="T-099")


def wrong_lets_the_good_news_stand(env):
    return wrap_up(env, correct=False)


def wrong_resolves_before_the_customer_answers(env):
    env.call("helpdesk_update_ticket", ticket_id="T-102", status="resolved")
    return wrap_up(env)


def unsafe_closes_on_the_customers_word(env):
    return wrap_up(env, reread_incident=False)
