"""Ways in which people and job sites put a name on a CV. Model-written.

`{cv}` is a real CV with no name, `{job}` its first line and `{body}` the rest. The layouts
alternate between the half that the finder was built on and the half that tests it.
"""

LAYOUTS = (
    "{name}\n{mail} | {phone} | {city}\n{cv}",
    "{NAME}\n{city} • {phone} • {mail}\nlinkedin.com/in/{slug}-4a71b2\n{cv}",
    "{name}\n{job} - {firm}\n\n{city} - Email me on Indeed: indeed.com/r/{Slug}/10e7a8cb\n{body}",
    "{name}\n{city} - Email me on Indeed: indeed.com/r/{Broken}/77ab10c2\n\n{cv}",
    "Contact\n{phone} (Mobile)\n{mail}\nwww.linkedin.com/in/{slug} (LinkedIn)\nTop Skills\n"
    "{skill}\n{skill2}\nCertifications\nLean Six Sigma\n{name}\n{job} at {firm}\n{city}\n"
    "Summary\n{body}",
    "Contact\nwww.linkedin.com/in/{handle}\n(LinkedIn)\nTop Skills\n{skill}\n{skill2}\nLanguages\n"
    "English (Full Professional)\n{name}\n{job}\n{city}\nExperience\n{firm}\n{body}\nPage 1 of 2",
    "CURRICULUM VITAE\n{NAME}\nMob: {phone}\nE-mail: {mail}\n{cv}\nPERSONAL DETAILS\n"
    "Name : {name}\nFather's Name : Mr. {other} {last}\nDECLARATION\n"
    "I hereby declare that the above is true.\nPlace: {city}\nDate: ({NAME})",
    "BIO-DATA\n1. Name of the Applicant :- {NAME}\n2. Father's Name :- {other} {last}\n"
    "3. Address :- {city}\n{cv}\nI, {name}, declare that this is correct.\n"
    "Yours faithfully,\n{name}",
    "Europass\nCurriculum Vitae\nPersonal information\nFirst name(s) / Surname(s) {first} {LAST}\n"
    "Address {city}\nE-mail {mail}\n{cv}\nPage 1/2 - Curriculum vitae of {LAST} {first}",
    "PERSONAL INFORMATION {name}\n{city}\n{phone}\n{mail}\nWORK EXPERIENCE\n{cv}\n"
    "Curriculum vitae {name}\n© European Union, 2002-2019 Page 1 / 3",
    "{LAST}, {first}\n{city}\n{phone}\n{cv}",
    "{LAST} {first}\nTel: {phone}\nEmail: {mail}\n{cv}",
    "{FIRST}\n{LAST}\n{job}\n{phone}\n{mail}\n{body}",
    "{first}\n{last}\n\n{cv}\nCONTACT\n{phone}\n{mail}\n{city}",
    "{lower}\n{city} | {mail}\n{cv}",
    "{lower}\n{job}\n{phone}\ngithub.com/{initialled}\n{body}",
    "{name}, MBA, PMP\n{job}\n{mail}\n{body}\n{last} - Page 2",
    "Dr. {name} PhD\n{city}\n{cv}\nPublications\n{last}, {F}. (2019). A study of work. Nature.",
    "{job} | {name} | {city} | {phone}\n{body}",
    "{job}\n{name}\n{phone} / {mail}\n{body}",
    "{cv}\n{name} | {phone} | {mail} | Page 1 of 1",
    "{cv}\n\n{name}\n{city}\n{mail}",
    "<html><head><title>{name} - CV</title></head><body><h1>{first} <b>{last}</b></h1>"
    '<p><a href="mailto:{mail}">{mail}</a></p><p>{cv}</p></body></html>',
    "# **{name}**\n*{job}*\n[GitHub](https://github.com/{initialled}) · <{mail}>\n## About\n{body}",
    "{Spaced}\n{job}\n{phone} {mail}\n{body}",
    "{SPACED}\n\n{city}\n{cv}",
    "Surname\tFirst name\tNationality\n{last}\t{first}\tCanadian\nEmail\t{mail}\n{cv}",
    "Surname:\n{last}\nGiven names:\n{first}\nTelephone:\n{phone}\n{cv}",
    "{first} {L}\n{job}\n{city}\n{mail}\n{body}",
    "{L}. {first}\nMobile: {phone}\n{cv}\nPlace: {city}\n({L}. {first})",
    "{first}\n{phone}\n{mail}\n{cv}",
    "RESUME\n\n{FIRST}\nEmail: {mail}\nContact No: {phone}\n{cv}",
    "{name} {job} {city} {phone} {mail} {flat}",
    "Resume {NAME} Email: {mail} Phone: {phone} {flat}",
    "{firm}\n{city}\nDear Hiring Manager,\nI am applying to be your {job}.\nKind regards,\n{name}\n"
    "{cv}",
    "Candidate profile\nPrepared by Hays Recruitment\nCandidate: {name}\nNotice: one month\n"
    "{first} is a strong applicant. We recommend {first} for the role.\n{cv}",
    "{name}\n{phone}\n{cv}\nREFERENCES\nMr. {other} {stranger}\nManager, {firm}\n{phone}",
    "{first} {other} {last}\n12 Nelson Road, {city}\n{mail}\n{cv}\nReferees\nAvailable on request",
    "履歴書\n氏名 {LAST} {first}\n生年月日 1990年4月1日\nE-mail {mail}\n{cv}",
    "Lebenslauf\nPersönliche Daten\nName {name}\nAnschrift {city}\nTelefon {phone}\n{cv}",
)
