title: Bring the to-do list in line with a meeting and what followed
prompt: |
  Please get the action items from this week's website relaunch meeting into the Relaunch project
  of the to-do list: one to-do each, with the owner's full name as assignee, and the due date.
  Start each new title with the item's label from the notes, such as "A9".

  Some things have changed in chat since the meeting, so go by the latest. Work that is finished
  or dropped needs no to-do, and where an open one exists already, update that instead. Tell me
  where you departed from the notes.
group: general
category: medium
family: management
language: en
today: 2026-08-13
limits: {turns: 60, seconds: 1200}
services:
  notes: data/notes.yaml
  chat: data/chat.yaml
  todo: data/todo.yaml
