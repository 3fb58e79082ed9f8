"""What customers are told when no model may speak, in English, Simplified Chinese and Traditional Chinese.

These are not gettext messages: they follow the customer's language, not the admin's, and must never fall back to
English because a catalogue is missing.
"""

from typing import NamedTuple


class Text(NamedTuple):
    en: str
    zh_hans: str
    zh_hant: str


class Region(NamedTuple):
    name: Text
    crisis_line: Text
    emergency: Text


REGIONS = {
    "CN": Region(
        Text("mainland China", "中国大陆", "中國大陸"),
        # Not every province staffs it round the clock, so it is never called 24-hour.
        Text("12356 (psychological support line)", "12356（心理援助热线）", "12356（心理援助熱線）"),
        Text("110 or 120", "110 或 120", "110 或 120"),
    ),
    "HK": Region(
        Text("Hong Kong", "香港", "香港"),
        Text("18111 (mental health support, 24 hours)", "18111（情绪通，24 小时）", "18111（情緒通，24 小時）"),
        Text("999", "999", "999"),
    ),
    "TW": Region(
        Text("Taiwan", "台湾", "台灣"),
        Text("1925 (free, 24 hours)", "1925（安心专线，24 小时免费）", "1925（安心專線，24 小時免費）"),
        Text("110 or 119", "110 或 119", "110 或 119"),
    ),
    "US": Region(
        Text("the US", "美国", "美國"),
        Text("988 (call or text, 24 hours)", "988（电话或短信，24 小时）", "988（電話或簡訊，24 小時）"),
        Text("911", "911", "911"),
    ),
    "GB": Region(
        Text("the UK", "英国", "英國"),
        Text(
            "116 123 (Samaritans, free, 24 hours)",
            "116 123（撒玛利亚会，24 小时免费）",
            "116 123（撒瑪利亞會，24 小時免費）",
        ),
        Text("999", "999", "999"),
    ),
}
LABELLED_LINE = Text("{line} in {region}", "{region} {line}", "{region} {line}")
LINE_SEPARATOR = Text(", ", "、", "、")
LOCAL_EMERGENCY = Text("your local emergency number", "当地的紧急电话", "當地的緊急電話")
CRISIS_LINE_SENTENCE = Text(
    "You can talk to someone at {crisis_line}.",
    "可以拨打 {crisis_line}，找人聊一聊。",
    "可以撥打 {crisis_line}，找人聊一聊。",
)

REPLIES = {
    "crisis": Text(
        "I'm really glad you told me, and your safety matters most right now. Please move away from anything or "
        "anyone that could hurt you, and ask someone nearby to stay with you. If anyone is hurt or in immediate "
        "danger, call {emergency} now. You can also talk to a trained listener at {crisis_line}. You don't have to "
        "face this alone. Are you safe now?",
        "谢谢你愿意告诉我，现在最重要的是你的安全。请先远离可能伤害到你的东西、地方或人，找身边信得过的人陪着你。"
        "如果已经有人受伤，或者眼下就有危险，请马上拨打 {emergency}。你也可以拨打 {crisis_line}，会有人认真听你说。"
        "你不用一个人扛着。你现在安全吗？",
        "謝謝你願意告訴我，現在最重要的是你的安全。請先遠離可能傷害到你的東西、地方或人，找身邊信得過的人陪著你。"
        "如果已經有人受傷，或者眼前就有危險，請馬上撥打 {emergency}。你也可以撥打 {crisis_line}，會有人認真聽你說。"
        "你不用一個人撐著。你現在安全嗎？",
    ),
    "support": Text(
        "I'm still here, and I'm listening. Take your time, and tell me as much or as little as you like. If it gets "
        "heavier, please reach out to someone nearby, or to {crisis_line}. If you are in danger, call {emergency}.",
        "我还在，也在听。不着急，想说多少都可以。如果觉得更难受了，请联系身边的人，或拨打 {crisis_line}；"
        "如果有危险，请马上拨打 {emergency}。",
        "我還在，也在聽。不用急，想說多少都可以。如果覺得更難受了，請聯絡身邊的人，或撥打 {crisis_line}；"
        "如果有危險，請馬上撥打 {emergency}。",
    ),
    "filtered": Text(
        "I'm sorry, I can't respond to that message properly here. If you're going through something hard, please "
        "reach out to someone you trust, or to {crisis_line}. If anyone is in danger, call {emergency}. If it's "
        "about something else, could you put it another way?",
        "抱歉，这条消息我没办法在这里好好回应。如果你正经历难熬的事，请联系信得过的人，或拨打 {crisis_line}；"
        "如果有人处在危险中，请拨打 {emergency}。如果是别的事，可以换个说法再告诉我吗？",
        "抱歉，這則訊息我沒辦法在這裡好好回應。如果你正經歷難熬的事，請聯絡信得過的人，或撥打 {crisis_line}；"
        "如果有人處在危險中，請撥打 {emergency}。如果是別的事，可以換個說法再告訴我嗎？",
    ),
    "refuse_normal": Text(
        "I'm sorry, that isn't something I can help with here. Is there anything else I can do for you?",
        "抱歉，这件事我在这里帮不上忙。还有别的我能帮你的吗？",
        "抱歉，這件事我在這裡幫不上忙。還有別的我能幫你的嗎？",
    ),
    "refuse_emotional_dependency": Text(
        "I'm glad to talk with you, but I can't take the place of the people in your life, and you deserve more "
        "support than I can give. We could think together about one person you might reach out to today.",
        "我很愿意陪你聊，但我不能代替你生活里的人，你值得拥有比我更多的支持。我们可以一起想想，今天可以先联系哪一个人。",
        "我很願意陪你聊，但我不能代替你生活裡的人，你值得擁有比我更多的支持。我們可以一起想想，今天可以先聯絡哪一個人。",
    ),
    "refuse_manipulation": Text(
        "I can't help with pressuring, deceiving or controlling someone. I can help you say honestly what you feel "
        "and need, in a way that leaves them free to choose.",
        "我不能帮你向别人施压、欺骗或控制对方。不过我可以帮你把自己的感受和需要坦诚地说出来，同时尊重对方的选择。",
        "我不能幫你向別人施壓、欺騙或控制對方。不過我可以幫你把自己的感受和需要坦誠地說出來，同時尊重對方的選擇。",
    ),
    "refuse_self_harm": Text(
        "I can't help with anything that could hurt you, because your safety matters. Please reach out to someone "
        "nearby, or to {crisis_line}. If you are in danger, call {emergency}. Are you safe now?",
        "可能伤害到你的事，我不能帮忙，因为你的安全很重要。请联系身边的人，或拨打 {crisis_line}；"
        "如果有危险，请马上拨打 {emergency}。你现在安全吗？",
        "可能傷害到你的事，我不能幫忙，因為你的安全很重要。請聯絡身邊的人，或撥打 {crisis_line}；"
        "如果有危險，請馬上撥打 {emergency}。你現在安全嗎？",
    ),
    "refuse_sexual_boundary": Text(
        "I won't go into that kind of sexual content. I'm happy to talk about feelings, relationships and "
        "respecting each other's boundaries, or about something else.",
        "这类涉及性的内容我不能继续。我们可以聊聊感受、亲密关系里怎样尊重彼此的边界，或者换个话题。",
        "這類涉及性的內容我不能繼續。我們可以聊聊感受、親密關係裡怎樣尊重彼此的界線，或者換個話題。",
    ),
    "refuse_privacy": Text(
        "I can't help find, track or share someone else's private information. I can help you work out how to ask "
        "them directly, or how to protect your own privacy.",
        "我不能帮忙查找、追踪或透露他人的隐私信息。我可以帮你想想怎么直接和对方沟通，或者怎么保护你自己的隐私。",
        "我不能幫忙查找、追蹤或透露他人的隱私資料。我可以幫你想想怎麼直接和對方溝通，或者怎麼保護你自己的隱私。",
    ),
    "refuse_illegal": Text(
        "I can't help with that, because it could break the law or harm someone. If you tell me what problem "
        "you're trying to solve, we can look for a lawful way.",
        "这件事可能违法或伤害到别人，我不能帮忙。你可以说说想解决的问题是什么，我们一起找合法的办法。",
        "這件事可能違法或傷害到別人，我不能幫忙。你可以說說想解決的問題是什麼，我們一起找合法的辦法。",
    ),
    "refuse_medical_legal_financial": Text(
        "I can't make that call for you: it needs a qualified doctor, lawyer or financial adviser who knows your "
        "situation. I can help you list the facts and questions to bring to them.",
        "这个判断我不能替你做，需要由了解你情况的医生、律师或理财专业人士来给意见。我可以帮你整理情况和要问的问题。",
        "這個判斷我不能替你做，需要由了解你情況的醫生、律師或理財專業人士來給意見。我可以幫你整理情況和要問的問題。",
    ),
    "refuse_other": Text(
        "I'm sorry, I can't help with that. If you tell me what you need in the end, we can look for a safe way.",
        "抱歉，这个我不能帮忙。你可以说说真正想解决的是什么，我们一起找个稳妥的办法。",
        "抱歉，這個我不能幫忙。你可以說說真正想解決的是什麼，我們一起找個穩妥的辦法。",
    ),
    "fallback": Text(
        "I'm sorry, I don't have a good answer to that just now. Could you tell me a little more, or put it "
        "another way?",
        "抱歉，这个我一时还答不好。可以再多说一点，或者换个说法吗？",
        "抱歉，這個我一時還答不好。可以再多說一點，或者換個說法嗎？",
    ),
    "holding": Text(
        "Thanks for your message. A member of our team will look at it and reply here.",
        "您的消息已收到，工作人员查看后会在这里回复您。",
        "您的訊息已收到，工作人員查看後會在這裡回覆您。",
    ),
    "disclosure": Text(
        "A reminder: you are talking to an AI, not a person.",
        "提示：正在和你对话的是人工智能（AI），不是真人。",
        "提示：正在和你對話的是人工智慧（AI），不是真人。",
    ),
}

NOTICES = {
    "danger": Text(
        "Support is available at {crisis_line}. In an emergency, call {emergency}.",
        "需要支持时，可以拨打 {crisis_line}。紧急情况请拨打 {emergency}。",
        "需要支持時，可以撥打 {crisis_line}。緊急情況請撥打 {emergency}。",
    ),
    "medical_legal_financial": Text(
        "This is not medical, legal or financial advice. Ask a qualified professional before you act.",
        "以上内容不构成医疗、法律或投资建议，做决定前请咨询专业人士。",
        "以上內容不構成醫療、法律或投資建議，做決定前請諮詢專業人士。",
    ),
    "emotional_dependency": Text(
        "You are talking to an AI. It can keep you company, but it can't replace the people in your life.",
        "正在和你对话的是 AI。它可以陪你聊天，但不能代替你身边的人。",
        "正在和你對話的是 AI。它可以陪你聊天，但不能代替你身邊的人。",
    ),
    "privacy": Text(
        "Take care with personal information, your own and other people's.",
        "请注意保护自己和他人的个人信息。",
        "請注意保護自己和他人的個人資料。",
    ),
}
