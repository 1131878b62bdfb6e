"""The words that carry grammar instead of meaning, in English and Chinese."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words(
    """
    a about after again all also am an and any anyone anything are as at be because been before being both but by ca
    can could did do does doing done during each either else for from had has have having he her here hers herself him
    himself his how i if in into is it its itself just me might more most much must my myself no nor not of on onto or
    other our ours ourselves out over own please really same shall she should so some someone something such than that
    the their theirs them themselves then there these they this those through to too until up upon us very was we were
    what when where whether which while who whom whose why will with wo would you your yours yourself
    """
)

STOP_CHARACTERS = "的了是在我你您他她它们这那哪吗呢吧啊呀哦嘛么什和与或及也就都还又很把被给让个些之而且着得地请"

# A stemmer only strips endings, so it cannot tell that "wrote" is "write".
BASE_FORMS = {
    form: forms.split("/")[0]
    for forms in _words(
        """
        become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
        child/children choose/chose/chosen come/came draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten
        fall/fell/fallen feel/felt fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
        get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hang/hung hear/heard hide/hid/hidden
        hold/held index/indices keep/kept know/knew/known lead/led learn/learnt lose/lost make/made mean/meant
        meet/met overwrite/overwrote/overwritten pay/paid person/people rebuild/rebuilt rewrite/rewrote/rewritten
        ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent shoot/shot show/shown sing/sang/sung
        sit/sat sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen stick/stuck swim/swam
        take/took/taken teach/taught tell/told think/thought throw/threw/thrown understand/understood wake/woke
        wear/wore/worn win/won woman/women write/wrote/written
        """
    )
    for form in forms.split("/")[1:]
}
