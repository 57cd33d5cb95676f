# Written by `mac-gateway tunnel cloudflare`, which overwrites any change.
tunnel: $tunnel
credentials-file: $credentials
no-autoupdate: true
# At `error`, failed requests are logged with their whole URL.
loglevel: fatal
ingress:
  - hostname: $hostname
    service: $upstream
  - service: http_status:404
