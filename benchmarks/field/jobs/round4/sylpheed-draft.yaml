window: Compose
steps:
  - {click: Compose, window: Office - Sylpheed, expect: {window: Compose}}
  - fill: {To: eva@client.example, Cc: finn@office.example, Subject: Quote 2027-031}
  - press: tab
  - type: The quote is attached.
  - menu: File > Attach file
  - {choose_file: ~/Documents/quote.txt, expect: text/plain}
  - {click: Draft, expect: {file: Mail/draft/1, contains: quote.txt}}
