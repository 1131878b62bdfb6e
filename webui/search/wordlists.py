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

# Chinese words of grammar and courtesy. A message is cut at them, so that no pair of characters straddles one.
STOP_PHRASES = _words(
    """
    为什么 怎么样 怎么办 是不是 有没有 能不能 会不会 要不要 可不可以 什么 怎么 怎样 如何 为啥 干嘛 多少 哪个 哪些
    哪里 哪儿 这个 那个 这些 那些 这里 那里 这样 那样 这么 那么 这种 那种 这边 那边 一下 一个 一些 一点 一样 帮我
    帮忙 麻烦 请问 我们 你们 他们 她们 它们 咱们 自己 可以 应该 需要 可能 已经 还是 还有 或者 但是 不过 然后 因为
    所以 如果 虽然 而且 就是 只是 真是 其实 到底 是否 的话 时候 非常 特别 比较 有点 真的 觉得 知道 没有 不是 不要
    关于 对于 谢谢 好的 顺便
    """
)

# Words that turn up in a request about anything, so that sharing one says little. A small store cannot show that.
PLAIN_WORDS = _words(
    """
    able actually add ago ahead already always another answer anymore around ask away back bad best better bit call
    case change check code come continue correct create current day decide describe detail different difference down
    easy end enough even ever every everything example explain far few file find fine finish first fix follow forget
    function get give go good great guess happen hard help hey hi hold idea instead issue keep kind know last later
    leave less let like line little long look lot make many may maybe mean mention method mind move must need never new
    next nice note nothing now off often ok okay old once one only open part place plain point problem put question
    quick quite rather read ready really reason remember remind remove replace result return right run say second see
    seem set short show simple since sorry start step still stop stuff sure take talk tell thank thing think three
    time today try turn two type understand update use usage usual value variable wait want way well whole without
    word work write wrong yeah yes yet class object string loop comment result thanks
    argument rename swap undo error exception traceback src main java js py ts tsx com org
    代码 文件 函数 方法 变量 问题 东西 事情 情况 地方 内容 方面 方式 意思 区别 例子 结果 原因 现在 目前 刚才 之前
    之后 以前 以后 当前 当初 最后 首先 继续 接着 开始 完成 结束 使用 进行 处理 修改 改成 改为 改动 换成 加上 加个
    添加 增加 删掉 去掉 看看 看下 看到 试试 说说 解释 说明 告诉 总结 检查 实现 生成 直接 简单 具体 所有 全部 其他
    其中 里面 上面 下面 前面 后面 最近 上次 这次 下次 起来 出来 一起 很多 不错 总是 有些 有时 一定 肯定 确实 实际
    真正 来着 对了 不好 只有 只能 这是 那是 这段 这行 几个 两个 每个 一次 一遍 一直 不能 不会 不对 不用 不了 出现
    发生 发现 记得 感觉 好像 希望 今天 注释 字符 循环
    """
)

# Among the most frequent characters, those that mean little on their own.
PLAIN_CHARACTERS = frozenset(
    "一不有人来到说为要以会可对能好下上过子得去看没想真太多后前里大小时出点么做用中于但只才更最挺啥哎嗯哈啦每再已所样"
)

# How a message asks, or asks to be told.
ASKING = (
    r"[?？吗呢]|什么|啥|哪|怎么|多少|总结|回顾|汇总|列[出一]|[日周月]报|进展"
    r"|\b(?:what|which|who|when|why|how|remind|recap|summari[sz]e|summary|list|show|tell)\b"
)
# A message about what is on the screen, or about how things are in general, seldom needs the project's past.
ON_SCREEN = r"\b(?:this|these|here|you|your)\b|这[个段行里些几]|刚才|你"
GENERAL_KNOWLEDGE = r"difference between|\bexplain\b|区别|解释"
SHARED_PAST = r"\b(?:we|our|us|last time)\b|我们|咱们|当初|当时|之前|以前|上次"
PROGRAM_OUTPUT = (
    r"[a-z](?:Error|Exception)\b|\b(?:ERROR|FATAL|FAIL|WARN)|(?i:\b(?:error|panic|fatal|warning)(?: \w+)?:)"
    r"|\.\w+:\d+|\d\d:\d\d:\d\d"
)
