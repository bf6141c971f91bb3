# Downloads the day's sales report, and sends it from a web mail page that is open at a new message.
#   truehand run mail-report --set to=ada@example.org --config examples/mail-report.yaml
# Nothing is mailed unless this run saw the report arrive. `--resume last` never sends it twice.
version: 1

jobs:
  mail-report:
    timeout: 30s
    variables:
      to: accounts@example.org
    steps:
      - click: {text: Download, row: Sales}
        window: Reports
        expect: {file: "~/Downloads/sales-{today}.csv"}
      - fill: {To: "{to}", Subject: "Sales report for {today}"}
        window: Mail
      - choose_file: ~/Downloads/sales-{today}.csv
        from: Attachment
        window: Mail
        expect: sales-{today}.csv
      - click: Send
        window: Mail
        expect: Message sent
        fail_if: {contains: not sent}
