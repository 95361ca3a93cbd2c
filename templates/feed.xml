<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ site.name }}</title>
<subtitle>{{ site.description }}</subtitle>
<id>{{ feed_id }}</id>
<link href="{{ site.base_url or './' }}"/>
<link rel="self" href="{{ site.base_url }}feed.xml"/>
<author><name>{{ site.created_by or site.name }}</name></author>
<updated>{{ updated }}T00:00:00Z</updated>
{% for family, id in entries %}
<entry>
<title>{{ family.title }}</title>
<id>{{ id }}</id>
<link href="{{ site.base_url }}cases/{{ family.ids[0] }}/"/>
<category term="{{ family.category }}"/>
<updated>{{ family.date }}T00:00:00Z</updated>
<summary>{{ family.abstract }}</summary>
</entry>
{% endfor %}
</feed>
