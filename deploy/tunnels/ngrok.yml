# Written by `mac-gateway tunnel ngrok`, which overwrites any change. The authtoken stays in ngrok's own file.
version: 3
agent:
  # The inspector would keep each request's token and body, and show them to any local browser.
  web_addr: false
  inspect_db_size: -1
  remote_management: false
  log: false
endpoints:
  - name: mac-gateway
    url: $url
    upstream:
      url: $upstream
