-- Ends an operation with one of the gateway's error codes.
-- Any agent sees `message` and `hint`, so titles and other private content belong in `private`.
return function(code, message, hint, private)
  error({ code = code, message = message, hint = hint or "", private = private }, 0)
end
