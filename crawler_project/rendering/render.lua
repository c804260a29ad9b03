-- One round of rendering. Every request is answered from the arguments or dropped: none is sent.
local treat = require("treat")
local TICK = 0.05

function main(splash, args)
  local scripts, navigations, posted = treat.as_array({}), {}, nil
  splash.images_enabled = false
  splash.media_source_enabled = false
  splash:set_user_agent(args.user_agent)
  assert(splash:autoload(args.prelude))

  splash:on_request(function(request)
    local accept, script = request.headers["Accept"] or "", args.scripts[request.url]
    -- Splash has blanked the URL if it does not know the scheme, as in tel: or mailto:.
    if request.url == "" or request.url:find("^data:") then
      return
    end
    request:abort()  -- This only blanks the URL, so set_url can take it back.
    if accept:find("^text/html") then
      -- Splash does not say which frame navigates, so each gets a page that tells afterwards.
      navigations[#navigations + 1] = {url = request.url, method = request.method}
      -- A data: URL takes no POST, so Splash's error page will stand there and tell nothing.
      posted = posted or (request.method ~= "GET" and navigations[#navigations]) or nil
      request:set_url("data:text/html,<script>__crawlerNavigation=" .. #navigations .. "</script>")
    elseif accept:find("^text/css") then
      request:set_url("data:text/css,")
    elseif script and script ~= "" then
      request:set_url(script)
    elseif not script and accept == "*/*" and request.method == "GET" then
      scripts[#scripts + 1] = request.url
    end
  end)

  -- Not awaited: a page that navigates or keeps loading never reports that it has loaded.
  splash:call_later(function()
    splash:set_content(args.html, args.type, args.url)
  end, 0)
  if args.stay then
    splash:call_later(function() splash:lock_navigation() end, 0)
  end

  local quiet, requests, left_for = 0, "{}", nil
  for _ = 1, math.ceil(args.patience / TICK) do
    splash:wait(TICK)
    left_for = navigations[splash:evaljs("window.__crawlerNavigation || 0")] or posted
    requests = splash:evaljs("window.__crawlerMissing ? __crawlerMissing() : '{}'")
    local loaded = splash:evaljs("document.readyState === 'complete'")
    local lacking = #scripts > 0 or requests ~= "{}"
    if left_for or quiet >= args.quiet or (loaded and lacking and not args.last) then
      break
    end
    local busy = splash:evaljs("!window.__crawlerIsBusy || __crawlerIsBusy() || __crawlerIsReplaying()")
    quiet = (busy or not loaded) and 0 or quiet + TICK
  end

  -- A move that makes no request leaves about:blank or Splash's error page where the page was.
  local is_gone = "location.protocol === 'about:' || document.title === 'Failed loading page'"
  if not (left_for or args.stay) and splash:evaljs(is_gone) then
    left_for = {url = "about:blank", method = "GET"}
  end

  return {
    html = splash:evaljs("__crawlerHtml()"),
    cookies = splash:get_cookies(),
    scripts = scripts,
    requests = requests,
    left_for = left_for,
  }
end
