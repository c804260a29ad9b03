// Runs in Splash before the page's scripts: answers XMLHttpRequest from what the crawler has fetched,
// and notes what it has yet to fetch. Plain ES5.
function (given) {
  var missing = {}, replaying = 0;
  window.__crawlerMissing = function () { return JSON.stringify(missing); };
  window.__crawlerIsReplaying = function () { return replaying > 0; };

  // These would go past the crawler.
  window.WebSocket = window.EventSource = window.Worker = undefined;
  window.open = function () { return null; };
  if (window === top) given.cookies.forEach(function (cookie) { document.cookie = cookie; });

  // A URL made of the time or a random number has to be the same in the next round.
  var seed = given.now % 2147483646 + 1, RealDate = Date, began = Date.now();
  Math.random = function () { return (seed = seed * 16807 % 2147483647) / 2147483647; };
  window.Date = function () {
    if (!(this instanceof Date)) return String(new Date());
    var parts = arguments.length ? [].slice.call(arguments) : [Date.now()];
    return new (Function.prototype.bind.apply(RealDate, [null].concat(parts)))();
  };
  Date.prototype = RealDate.prototype;
  Date.parse = RealDate.parse;
  Date.UTC = RealDate.UTC;
  Date.now = function () { return given.now + Math.floor((RealDate.now() - began) / 1000) * 1000; };

  var xhr = XMLHttpRequest.prototype, open = xhr.open, send = xhr.send;
  xhr.open = function (method, url, async) {
    var link = document.createElement("a");
    link.href = url;
    delete this.status;
    delete this.readyState;
    this.__async = async !== false;
    this.__sent = { method: method.toUpperCase(), url: link.href, headers: { accept: "*/*" } };
    open.call(this, "GET", link.href, this.__async);
  };
  xhr.setRequestHeader = function (name, value) { this.__sent.headers[name.toLowerCase()] = String(value); };
  xhr.send = function (body) {
    var sent = this.__sent;
    sent.body = typeof body === "string" && sent.method !== "GET" ? body : "";
    var key = [sent.method, sent.url, sent.body].join(" "), answer = given.answers[key];
    if (answer === undefined) {
      missing[key] = sent;
      if (!this.__async) throw new Error("The answer comes in the next round.");
      return;
    }
    if (!answer) return fail(this);
    present(this, answer);
    if (this.__async) {
      replaying++;
      this.addEventListener("loadend", function end() {
        this.removeEventListener("loadend", end);
        replaying--;
      });
    }
    send.call(this);
  };

  function fail(request) {
    if (!request.__async) throw new Error("NetworkError");
    setTimeout(function () {
      Object.defineProperty(request, "readyState", { value: 4, configurable: true });
      ["readystatechange", "error", "loadend"].forEach(function (name) {
        request.dispatchEvent(new ProgressEvent(name));
      });
    }, 0);
  }

  function present(request, answer) {
    var text = atob(answer.body), bytes = new Uint8Array(text.length), headers = answer.headers;
    for (var i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    var url = URL.createObjectURL(new Blob([bytes], { type: headers["content-type"] || "" }));
    open.call(request, "GET", url, request.__async);
    Object.defineProperty(request, "status", { value: answer.status, configurable: true });
    request.getResponseHeader = function (name) { return headers[name.toLowerCase()] || null; };
    request.getAllResponseHeaders = function () {
      return Object.keys(headers).map(function (name) { return name + ": " + headers[name] + "\r\n"; }).join("");
    };
  }
}
