"""Common given names of several languages, by which a column of people's full names shows what it is.

Those that more often start the name of a place or a thing, such as Victoria, Santa and Rose, are not listed.
"""

_NAMES = """
aaron abdul abigail adam adrian ahmad ahmed aisha alan albert alberto alejandro alessandro alex alexander alexandra
alexis ali alice alicia allison amanda amelia amir amit amy ana anders andre andrea andreas andrew andrzej andy angela
anil anita anja ann anna anne anthony antoine antonio arjun arthur ashley barbara ben benjamin bernard beth betty bill
bob bradley brandon brenda brian brittany bruce bryan camille carl carla carlos carmen carol caroline carolyn
catherine charles cheryl chiara chloe chris christian christina christine christopher claire claudia craig cynthia dan
dana daniel daniela danielle dave david deborah debra deepak denise dennis derek diana diane diego dmitri donald donna
dora dorothy douglas dylan ed eduardo edward elena elizabeth ella ellen emily emma eric erik erin ethan eva eve evelyn
fatima felix fernando fiona francesca francesco francisco frank fred gabriel gary george gerald giovanni giulia
giuseppe gloria grace greg gregory hana hannah hans harold harry hassan heather helen henry hiroshi hugo ian ibrahim
igor ines ingrid irene irina isabel isabella ivan jack jacob jacqueline james jamie jan jane janet janice jason javier
jean jeff jeffrey jennifer jenny jeremy jerry jesse jessica jill jim joan joão joe johan johannes john jon jonas
jonathan jorge jose josé joseph joshua joyce juan judith judy julia julie jürgen justin karen karl kate katherine
kathleen kathryn katie kayla keith kelly ken kenji kenneth kevin kim kimberly klaus kyle lars laura lauren lawrence
larry lea lena leo leon liam linda lisa lori louis luca lucas lucia lucy luis lukas luke manuel marc marco margaret
maria maría marie mario mark markus marta martha martin mary matteo matthew matthias maya megan mehmet mei melissa mia
michael michel michelle miguel mike mohamed mohammed monica muhammad nancy natalia natalie nathan neha nicholas nick
nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia patrick paul paula pedro peter
petra philip philippe pierre piotr pooja priya rachel rafael rahul raj rajesh ravi raymond rebecca ricardo richard
robert roberto roger ronald ruth ryan sabine sally sam samantha samuel sandra sanjay sara sarah scott sean sebastian
sergei sergio sharon shawn shirley simon sofia sophia sophie stefan stephanie stephen steve steven sue sunil susan
sven tamara tammy tara teresa terry theresa thomas tiffany tim timothy tina todd tom tomasz tony tracy travis tyler
ursula uwe valerie vanessa victor vincent vladimir walter wei wendy william wolfgang yuki yusuf zachary zoe
"""

GIVEN_NAMES = frozenset(_NAMES.split())
