<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{public_url}}/downloads</id>
<title>{{game}} releases</title>
<author><name>{{game}}</name></author>
<updated>{{updated.iso}}</updated>
<link rel="self" type="application/atom+xml" href="{{public_url}}/downloads/feed.atom"/>
<link rel="alternate" type="text/html" href="{{public_url}}/downloads"/>
{{#entries}}
<entry>
<id>urn:hash::sha256:{{sha256}}</id>
<title>{{game}} {{version}} for {{platform}}{{#critical}} (critical){{/critical}}</title>
<updated>{{published.iso}}</updated>
<link rel="alternate" type="text/html" href="{{public_url}}/downloads#v{{version}}"/>
<link rel="related" type="application/json" href="{{url}}"/>
{{#tracks}}
<category term="{{name}}"/>
{{/tracks}}
<summary>{{size}} in {{files}}</summary>
<content type="text">{{notes}}</content>
</entry>
{{/entries}}
</feed>
