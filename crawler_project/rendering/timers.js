// Counts the short timers that a page is waiting for: their callbacks may still add to it.
// A timer set by a timer of a timer is not counted, or a clock would keep the page busy for ever.
// Plain ES5, for Splash.
(function () {
  var LONGEST = 2000, DEEPEST = 2;
  var set = window.setTimeout, clear = window.clearTimeout;
  var pending = {}, depth = 0;

  window.setTimeout = function (callback, delay) {
    if (typeof callback !== "function") return set.apply(window, arguments);
    var rest = [].slice.call(arguments, 2), own = depth + 1;
    var id = set(function () {
      delete pending[id];
      depth = own;
      try { callback.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (!(delay > LONGEST) && own <= DEEPEST) pending[id] = true;
    return id;
  };
  window.clearTimeout = function (id) {
    delete pending[id];
    clear(id);
  };
  window.__crawlerIsBusy = function () {
    return Object.keys(pending).length > 0;
  };
})();
