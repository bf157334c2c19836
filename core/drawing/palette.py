"""The colours of routes and groups."""

# Okabe and Ito's colours, then Paul Tol's and Matthew Petroff's: all chosen for colour-blind eyes.
# Greys, yellows and the darkest shades are left out, as they vanish on one theme or the other.
PALETTE = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#aa4499",
    "#56b4e9",
    "#999933",
    "#ee6677",
    "#6f4c9b",
    "#a96b59",
)
# For later routes. Each is the colour of middling lightness that lies furthest, in Oklab, from all
# those before it, to both normal and red-green colour-blind eyes.
_FURTHER = (
    "#ee77ff #00dd88 #8866ff #556622 #bb0011 #aa88bb #ee99bb #00bb33 #dd55bb #dd2266 #0099bb "
    "#bbaaff #008800 #0099ff #99bb88 #6644dd #99cc00 #227777 #00bbaa #887700 #884466 #7777bb "
    "#ff9977 #aa88ff #0077ee #9944cc #0055cc #cc8855 #885533 #991199 #ff7722 #bb0066 #66cccc "
    "#aa66cc #996688 #ff66bb #dd2211 #559922 #cc8899 #cc66ee #aa4455 #ccbb66 #44bb77 #7799ee "
    "#cc88dd #008855 #5566cc #aa5500 #cc5588 #ff88dd "
)
_ROUTE_COLOURS = (*PALETTE, *_FURTHER.split())
ACCENT = "#4263eb"


def colour_of(key: int) -> str:
    return _ROUTE_COLOURS[key % len(_ROUTE_COLOURS)]
