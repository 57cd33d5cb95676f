// Every page script runs through this, because a tab can go to another site while an event is on its way.
(data, script) => location.origin === data.origin ? JSON.stringify(script(data)) : "mac-gateway:moved"
