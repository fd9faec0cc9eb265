"""Common given names, as a hint that a column, a file or a cell names a person. Those that are words are left out."""

_NAMES = """
aaron abdul adam aditya adrian ahmed aisha alan albert alberto alex alexander alexandra ali alice alicia amanda amir
amit amy ana andre andrea andreas andrew andy angela anja ann anna anne annie anthony antonio arjun ashley barbara ben
benjamin beth betty bo bob bruno brian cara carl carla carlos carmen carol caroline catherine charles charlie charlotte
chen chiara chloe chris christian christina christine claire clara claudia cy dan dana daniel daniela dave david dee
deepak dennis di diana diego dmitri ed eduardo edward elena eli elisa elizabeth ella ellen emily emma eric erik erin
ethan eva eve fatima felix fernando fiona florence francesca francesco frank fred gabriel gary george giovanni giulia
greg hannah hans harry hassan heidi helen henry hiroshi hugo ian igor ines irene isabel ivan jack jacob jake james jamie
jane janet jason javier jean jeff jennifer jenny jens jeremy jess jessica jill jim jin jing joan joanna joao joe johan
johannes john jon jonas jonathan jorge jose joseph josh juan judy julia julian julie justin karen karl kate katherine
katie ken kevin kim kumar kyle lars laura lauren lea lee lena leo li lily lin linda lisa liu liz louis louise luca lucas
lucia lucy luis lukas luke manuel marc marco marcus maria marie marina mario marta martin mary matt matteo matthew maya
megan mei melissa mia michael michelle miguel mike ming mohamed mohammed monica muhammad nadia nancy natalia natalie
nathan neha nick nicolas nicole nina noah nora olga oliver olivia omar oscar pablo paolo patricia patrick paul paula
pedro peter petra phil philip pierre priya rachel rafael rahul raj ravi rebecca ricardo richard rita rob robert roberto
rosa ruth ryan sally sam samuel sandra sara sarah scott sean sebastian sergei silvia simon sofia sophia sophie stefan
stephanie stephen steve steven sue susan tanya ted teresa thomas tim tina tobias tom tony victor victoria vincent wang
wei wendy william xin yan yang yuki yusuf zhang zoe
"""
FIRST_NAMES = frozenset(_NAMES.split())
