"""What `replyqa --help` prints. Django's own list buries these among fifty others."""

OVERVIEW = """\
usage: replyqa COMMAND [--help]

Checking replies:
  verify     Gate the cases in a JSON Lines file.
  eval       Audit chat logs. Also score, compare and replay agents.

Running it:
  start      Set up and run everything in one process. Try --demo.
  setup      Migrate the database, and make the first agent and user.
  web        Serve the admin and the API only.
  worker     Do background work.
  beat       Have the workers look for work that is due.

Looking after it:
  agents     Import or export agents and providers as TOML.
  apikey     Print a new API key.
  knowledge  Import, list, search and delete an agent's knowledge.
  contacts   Export or erase all that is stored about a contact.
  backup     Write the SQLite database and the secret key to a zip file.
  restore    Unpack a backup.
  reseal     Encrypt the stored secrets under a new secret key.

`replyqa help` lists Django's commands too, such as changepassword."""
