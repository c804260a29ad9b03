"""Who we are to a site: headers, cookies, logins and proxies."""
