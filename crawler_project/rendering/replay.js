// Runs in Splash before the page's scripts: answers XMLHttpRequest from what the crawler has fetched,
// and notes what it has yet to fetch. Plain ES5.
function (given) {
  var missing = {}, replaying = 0;
  window.__crawlerMissing = function () { return JSON.stringify(missing); };
  window.__crawlerIsReplaying = function () { return replaying > 0; };
  // splash:html() fails on half a surrogate pair, which a script leaves when it cuts a text short.
  window.__crawlerHtml = function () {
    var html = (document.doctype ? "<!DOCTYPE html>" : "") + document.documentElement.outerHTML;
    return html.replace(/([\ud800-\udbff][\udc00-\udfff])|[\ud800-\udfff]/g, function (_, pair) { return pair || "?"; });
  };

  // These would go past the crawler.
  window.WebSocket = window.EventSource = window.Worker = undefined;
  window.open = function () { return null; };
  if (window === top) given.cookies.forEach(function (cookie) { document.cookie = cookie; });

  // A URL made of the time or a random number has to be the same in the next round.
  var seed = given.now % 2147483646 + 1, RealDate = Date, began = Date.now();
  Math.random = function () { return (seed = seed * 16807 % 2147483647) / 2147483647; };
  crypto.getRandomValues = function (numbers) {
    for (var i = 0; i < numbers.length; i++) numbers[i] = Math.random() * 4294967296;
    return numbers;
  };
  if (window.performance) performance.now = function () { return Date.now() - given.now; };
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
    for (var name in this.__pretended) delete this[name];
    this.__async = async !== false;
    this.__sent = { method: method.toUpperCase(), url: link.href, headers: { accept: "*/*" } };
    open.call(this, "GET", link.href, this.__async);
  };
  xhr.setRequestHeader = function (name, value) { this.__sent.headers[name.toLowerCase()] = String(value); };
  xhr.send = function (body) {
    var sent = this.__sent;
    sent.body = typeof body === "string" && sent.method !== "GET" ? body : "";
    var key = [sent.method, sent.url, sent.body].join(" "), answer = given.answers[key];
    if (answer === undefined) missing[key] = sent;
    if (!answer && !this.__async) throw new Error("NetworkError");
    if (answer === null) setTimeout(finish, 0, this, "error");
    if (answer) replay(this, answer);
  };

  function replay(request, answer) {
    var binary = atob(answer.body), headers = answer.headers;
    pretend(request, {
      status: answer.status,
      getResponseHeader: function (name) { return headers[name.toLowerCase()] || null; },
      getAllResponseHeaders: function () {
        return Object.keys(headers).map(function (name) { return name + ": " + headers[name] + "\r\n"; }).join("");
      }
    });
    if (!request.__async) {
      // This WebKit returns garbage when it reads a blob synchronously.
      var text = binary;
      try { text = decodeURIComponent(escape(binary)); } catch (notUtf8) {}
      pretend(request, { responseText: text, response: text });
      return finish(request, "load");
    }
    var bytes = new Uint8Array(binary.length);
    for (var i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    open.call(request, "GET", URL.createObjectURL(new Blob([bytes], { type: headers["content-type"] || "" })));
    replaying++;
    request.addEventListener("loadend", function end() {
      request.removeEventListener("loadend", end);
      replaying--;
    });
    send.call(request);
  }

  function finish(request, outcome) {
    pretend(request, { readyState: 4 });
    ["readystatechange", outcome, "loadend"].forEach(function (name) {
      request.dispatchEvent(new ProgressEvent(name));
    });
  }

  function pretend(request, values) {
    request.__pretended = request.__pretended || {};
    for (var name in values) {
      Object.defineProperty(request, name, { value: values[name], configurable: true });
      request.__pretended[name] = true;
    }
  }
}
